"""Runners drive the same topology: embedded over SQLite, or as Faust agents over Kafka."""
