"""What Toprope keeps under the user's home folder."""
