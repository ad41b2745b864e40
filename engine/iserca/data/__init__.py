"""Reading files, column roles, features, the project file and export."""
