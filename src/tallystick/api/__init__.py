"""The Python front end. What is public is named in `tallystick.__all__`."""
