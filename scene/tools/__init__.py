"""The modelling tools behind the buttons of the sidebar. They change the scene, and return any warnings as findings."""
