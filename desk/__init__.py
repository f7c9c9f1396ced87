"""The manager's pages: dashboard, risk list, map, slope page and reports."""
