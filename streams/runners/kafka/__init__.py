"""The pipeline on Kafka: what a client does, and the workers that run the stages."""
