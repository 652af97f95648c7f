roil_room(md)
