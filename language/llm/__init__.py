"""An LLM as a further proposer."""
