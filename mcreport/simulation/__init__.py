"""Monte Carlo studies of the methods and of the whole verdict, and planning."""
