"""The log on Kafka. Only `topics` can be imported without the `kafka` extra."""
