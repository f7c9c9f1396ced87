"""What the API's resources share."""
