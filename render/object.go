package render

// create makes a GL object unless there is one.
func create(name *uint32, generate func(int32, *uint32)) uint32 {
	if *name == 0 {
		var made uint32
		generate(1, &made)
		*name = made
	}
	return *name
}

// drop deletes a GL object, once.
func drop(name *uint32, remove func(int32, *uint32)) {
	if *name != 0 {
		// GL must not be given a pointer into a struct that holds Go pointers.
		only := *name
		remove(1, &only)
		*name = 0
	}
}
