rafter_room(USES core_dependence)
