# Compiles the same small file many times over.
objects := $(addsuffix .o,$(shell seq 2000))

all: $(objects)

$(objects):
	cc -O2 -D_GNU_SOURCE -I $(SOURCES) -c $(SOURCES)/examples/thumbnailer.c -o /dev/null
