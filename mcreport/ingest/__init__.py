"""Files to paired measurements, with every row accounted for."""
