"""The engine, from files to decisions and a verdict. It knows no database and no dashboard."""
