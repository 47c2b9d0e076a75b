"""The encoder, and the trained networks that read its vectors."""
