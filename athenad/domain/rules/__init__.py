"""What the owner has said of a sender or a list, in the configuration or by moving mail."""
