"""What analysts see, judge and hand on."""
