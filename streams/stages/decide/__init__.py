"""The parts of the decide stage."""
