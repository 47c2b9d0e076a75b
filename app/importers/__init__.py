"""Importers: the files and message lists that people really have, read as events."""

# Here because `--help` lists them, and must not pay for the readers.
JSON_FORMATS = ("events", "openai", "sharegpt", "chatgpt", "claude", "mem0")
TABLE_FORMATS = ("csv", "tsv", "homeassistant")
FORMATS = ("json", "jsonl", *JSON_FORMATS, *TABLE_FORMATS, "diary")
