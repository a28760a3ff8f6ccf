"""The report folder as a record: writing, publishing, signing and verifying it, and qualification."""
