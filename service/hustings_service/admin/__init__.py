"""What only the organiser may do."""
