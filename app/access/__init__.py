"""Who may reach the dashboard, and what may leave it."""
