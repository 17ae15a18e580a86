"""What is kept in the home folder: the database, the uploads and the policies."""
