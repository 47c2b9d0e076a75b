"""What a tenant's own attributes and categories make of a reading. None of it calls the reader."""
