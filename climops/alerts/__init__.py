"""What is worth a message, what it says, and getting it there."""
