"""What analysts see: documented views, copies of them, and a sandbox for their SQL."""
