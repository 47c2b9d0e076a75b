"""How English, and the names of sensors, speak of readings, weather and places."""

QUANTITIES = {
    "temperature": "temperature, temp, degree, celsius, fahrenheit, warmer, colder, hotter, cooler",
    "humidity": "humidity, humid, rh, hum",
    "moisture": "moisture",
    "battery": "battery, batt, charge, soc",
    "aqi": "aqi, air quality, air quality index, pollution",
    "pm25": "pm2.5, pm25, pm2 5, pm 2.5, pm 25",
    "co2": "co2, carbon dioxide",
    "light": "light, lux, illuminance, brightness, luminosity",
    "noise": "noise, decibel, db, loudness",
    "wind": "wind, wind speed, gust",
    "speed": "speed, velocity",
    "heart_rate": "heart rate, pulse, bpm, heartrate",
    "uv": "uv, uv index",
    "price": "price, tariff, cost, cheaper, dearer",
    "pressure": "pressure",
    "rainfall": "rainfall, precipitation",
    "fuel": "fuel, petrol",
    "cpu": "cpu, processor",
    "disk": "disk, storage",
    "memory": "memory, ram, mem",
    "latency": "latency, response time",
    "people": "people, person, occupant, occupancy, headcount",
}
DRAINING = ("battery", "fuel", "moisture")
"""These "hit 20" from above."""
QUALIFIERS = {
    "outside": "outside, outdoor, external, exterior, out, ext, weather",
    "inside": "inside, indoor, internal, interior, room, house, in here",
    "soil": "soil",
    "water": "water",
    "electricity": "electricity, power, energy",
    "phone": "phone",
}
FILLERS = """level sensor value reading current percent percentage pct c f ppm usage use relative
    air kmh mph index state status"""
"""Parts of a name that do not tell one signal from another."""

STATES = {
    "rain": "rain, rainy, raining, rained, drizzle, shower of rain, pouring, wet",
    "snow": "snow, snowy, snowing",
    "sun": "sunny, sunshine, clear",
    "cloud": "cloudy, overcast, cloud, partlycloudy",
    "fog": "fog, foggy, smog, hazy",
    "storm": "storm, stormy, thunderstorm",
    "hot": "hot, heatwave, warm, boiling, sweltering",
    "cold": "cold, chilly",
    "frost": "freezing, frosty",
    "damp": "humid, damp, muggy",
    "dry": "dry",
    "dark": "dark",
    "flat": "battery is low, low battery, battery gets low, battery runs low, low on battery",
}
WEATHER = ("rain", "snow", "sun", "cloud", "fog", "storm")
BOUNDS = {
    "hot": ("temperature", 20, 26),
    "cold": ("temperature", 20, 12),
    "frost": ("temperature", 4, 0),
    "damp": ("humidity", 50, 70),
    "dry": ("humidity", 55, 35),
    "dark": ("light", 200, 30),
    "flat": ("battery", 40, 20),
}
"""For a vague word: its quantity, where it surely does not hold, and where it surely does."""
OTHER_TIME = r"\b(?:forecast|expected|due|will|going to|after|before|has|rained|snowed|sounds?)\b"
"""With these, words about the weather are not about the weather now."""
NEGATION = r"\b(?:not|no|unless|stops?|never|nobody)\b|n['’]t\b"

PLACES = {
    "home": "home, house, flat, apartment",
    "office": "office, work, workplace",
    "car": "car, vehicle",
    "gym": "gym",
    "school": "school, campus, university",
    "library": "library",
    "airport": "airport",
    "hotel": "hotel",
    "train": "train, subway, metro",
    "supermarket": "supermarket, grocery store",
    "hospital": "hospital",
    "cinema": "cinema, movie theater",
    "cabin": "cabin, cottage, lake house, beach house",
    "studio": "studio",
    "lab": "lab, laboratory",
    "workshop": "workshop",
    "warehouse": "warehouse, depot",
    "factory": "factory",
    "clinic": "clinic",
    "shop": "shop, store, mall",
    "cafe": "cafe, coffee shop",
    "restaurant": "restaurant",
    "pool": "pool, swimming pool",
    "beach": "beach",
    "park": "park",
    "farm": "farm, allotment",
    "church": "church",
    "dorm": "dorm, dormitory",
    "site": "building site, job site",
    "bus": "bus, tram",
    "plane": "plane",
    "boat": "boat, ferry",
}
ROOMS = {
    "bedroom": "bedroom",
    "kitchen": "kitchen",
    "living_room": "living room, lounge",
    "bathroom": "bathroom",
    "study": "study",
    "garage": "garage",
    "garden": "garden, yard",
    "hall": "hall, hallway",
    "porch": "porch",
    "balcony": "balcony",
    "nursery": "nursery",
}

USUAL_RANGES = {
    "temperature": [(-10, 42), (14, 108)],
    "humidity": [(0, 1), (15, 100)],
    "moisture": [(0, 1), (0, 100)],
    "aqi": [(0, 200)],
    "pm25": [(0, 120)],
    "co2": [(400, 1600)],
    "light": [(0, 800)],
    "noise": [(25, 95)],
    "heart_rate": [(45, 170)],
    "uv": [(0, 11)],
    "wind": [(0, 25), (0, 70)],
    "battery": [(0, 1), (0, 100)],
    "fuel": [(0, 100)],
    "cpu": [(0, 1), (0, 100)],
    "disk": [(0, 1), (0, 100)],
}
"""Where a quantity commonly lies, in each of its usual units."""
INDOOR_TEMPERATURES = [(12, 32), (54, 90)]
HOUSEKEEPING = """id, uuid, seq, sequence, counter, uptime, timestamp, ts, epoch, version, firmware,
    fw, serial, rssi, linkquality, signal strength, wifi signal, voltage, odometer, model, unit"""
"""Signals about the sensor itself."""
