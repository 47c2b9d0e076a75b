"""The three arms of recall, their fusion, and the card."""
