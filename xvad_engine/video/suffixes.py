"""Which files in a folder count as footage. A file named outright is read whatever it is called."""

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".asf", ".wmv", ".flv", ".ogv", ".mxf"),
    *(".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".vob", ".dav", ".dv", ".y4m", ".ivf"),
    *(".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"),
}
IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
ZIP_SUFFIX = ".zip"
MASKS = "_gt"  # ends the name of the folder in which UCSD keeps a clip's masks
