package gpu

var SizeClass = sizeClass

// StagingStats is PoolStats for the page-locked memory.
func (d *ComputeDevice) StagingStats() PoolStats {
	d.staging.mu.Lock()
	defer d.staging.mu.Unlock()
	return d.staging.stats
}

// WarmStaging leaves count idle page-locked buffers of that size.
func (d *ComputeDevice) WarmStaging(size, count int) error {
	for range count {
		b, err := d.staging.get(size)
		if err != nil {
			return err
		}
		defer b.release()
	}
	return nil
}
