"""Dense optical flow: two back ends behind one interface."""
