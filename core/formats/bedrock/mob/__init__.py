"""What makes a model a living mob: the controllers of its roles, its stride and its look."""
