add_library(import STATIC converter.c fields.c forms.c habits.c heading.c import.c journal.c layers.c
            lines.c nesting.c remarks.c roster.c selection.c spool.c states.c stays.c stream.c
            text_reader.c tracker.c transcript.c)
target_link_libraries(import PUBLIC core m)
