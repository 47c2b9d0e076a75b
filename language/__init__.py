"""Reading English and Chinese: the encoder, terms, dates and extractors."""
