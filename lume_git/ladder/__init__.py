"""What is due, its sources, and closing one period."""
