"""What products are built from: the hindcast blend, tables of years, and odds from trajectories."""
