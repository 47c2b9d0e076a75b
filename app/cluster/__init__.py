"""Several servers on one Kafka log, each of which holds the users of some partitions."""
