"""The reviewers' console: static files, served as they are."""
