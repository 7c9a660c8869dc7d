rafter_room(MOC USES core_lesson ui_details ui_kernel ui_run)
