"""Tests that report positive or negative."""
