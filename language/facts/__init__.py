"""Facts and tastes: their vocabulary, their wording and whom they are about."""
