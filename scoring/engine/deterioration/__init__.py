"""How grades worsen with time. An array of grades' chances runs from A, at index 0, to D."""
