rafter_room(USES core_wording)
