"""How Chinese speaks of readings, weather and places. The concepts are those of English."""

QUANTITIES = {
    "temperature": "温度, 气温, 温, 摄氏度",
    "humidity": "湿度",
    "moisture": "含水量, 水分",
    "battery": "电量, 电池",
    "aqi": "空气质量, 空气质量指数, 空气指数, 污染指数",
    "co2": "二氧化碳",
    "light": "光照, 亮度, 照度, 光线",
    "noise": "噪音, 噪声, 分贝",
    "wind": "风速, 风力",
    "speed": "速度, 车速, 时速",
    "heart_rate": "心率, 心跳",
    "uv": "紫外线",
    "price": "价格, 价",
    "pressure": "气压, 压力",
    "rainfall": "降雨量, 雨量",
    "fuel": "油量",
    "disk": "磁盘, 硬盘",
    "memory": "内存",
    "latency": "延迟, 时延, 响应时间",
    "people": "人数",
}
QUALIFIERS = {
    "outside": "室外, 户外, 外面, 外边, 外头, 屋外",
    "inside": "室内, 屋里, 屋内, 房间, 家里, 室",
    "soil": "土壤",
    "water": "水",
    "electricity": "电",
    "phone": "手机",
}
FILLERS = "浓度 指数 数值 读数 使用率 占用 强度 当前 空气 剩余 剩 值 的"

STATES = {
    "rain": "雨",
    "snow": "雪",
    "sun": "晴, 出太阳",
    "cloud": "阴天, 多云, 天阴",
    "fog": "雾, 霾",
    "storm": "打雷, 台风",
    "hot": "天热, 天气热, 很热, 太热, 炎热, 高温, 热的时候, 热了, 热吗, 热不热, 多热",
    "cold": "冷, 降温, 低温",
    "frost": "结冰, 霜冻",
    "damp": "潮湿, 回南天",
    "dry": "干燥",
    "dark": "天黑",
    "flat": "电量低, 低电量, 电量不足, 快没电",
}
OTHER_TIME = r"预报|[要会前后过声]"
NEGATION = r"不(?!足)|没(?!电)|停|除非"

PLACES = {
    "home": "家",
    "office": "公司, 办公室, 单位, 工位",
    "car": "车",
    "gym": "健身房",
    "school": "学校, 教室",
    "library": "图书馆",
    "airport": "机场",
    "hotel": "酒店",
    "train": "地铁, 火车, 高铁",
    "supermarket": "超市",
    "hospital": "医院",
    "cinema": "电影院",
    "studio": "工作室, 画室, 录音棚",
    "lab": "实验室",
    "workshop": "车间",
    "warehouse": "仓库, 库房",
    "factory": "工厂, 厂里",
    "clinic": "诊所",
    "shop": "店里, 门店, 商场",
    "cafe": "咖啡馆, 咖啡店, 咖啡厅",
    "restaurant": "饭店, 餐馆",
    "pool": "泳池, 游泳馆",
    "beach": "海边",
    "park": "公园",
    "farm": "农场",
    "dorm": "宿舍",
    "site": "工地",
    "bus": "公交, 公交车",
    "plane": "飞机",
}
ROOMS = {
    "bedroom": "卧室",
    "kitchen": "厨房",
    "living_room": "客厅",
    "bathroom": "浴室, 卫生间",
    "study": "书房",
    "garage": "车库",
    "garden": "院子, 花园",
    "hall": "玄关, 走廊",
    "porch": "门廊",
    "balcony": "阳台",
    "nursery": "儿童房",
}

HOUSEKEEPING = "编号, 序号, 序列号, 版本, 固件, 时间戳, 信号强度, 电压, 总里程, 型号, 运行时长"
