"""Clock time: when each video began, by the camera's clock, and the periods of a scene's week."""
