"""The drawing kit that every figure shares."""
