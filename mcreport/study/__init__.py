"""The validated study settings."""
