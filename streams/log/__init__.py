"""The log contract, on SQLite and on Kafka."""
