"""The geometry behind the plots: colouring, binning, picking, projecting and placing labels."""
