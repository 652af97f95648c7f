roil_library(md)
