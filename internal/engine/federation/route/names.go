package route

// Names says what the members of the objects in an answer are.
type Names struct {
	// Types has the ID of each object type, by the service's name for it.
	Types map[string]int32

	members map[string]*Member
	// quick has a member for each cheap hash of a name, which spares nearly every look-up in members.
	quick [quickSlots]*Member
}

const quickSlots = 64

// Member is one of those. Within is nil for a value that is kept as it is.
type Member struct {
	Name   string
	Key    int32
	Within *Names
}

func slotOf[Text string | []byte](name Text) int {
	return (len(name) + 3*int(name[0]) + 7*int(name[len(name)-1])) % quickSlots
}

// Add must come before the names are shared.
func (n *Names) Add(member Member) {
	if n.members == nil {
		n.members = map[string]*Member{}
	}
	n.members[member.Name] = &member
	n.quick[slotOf(member.Name)] = &member
}

// Find is nil for a member that was not asked for.
func (n *Names) Find(name []byte) *Member {
	if len(name) == 0 {
		return nil
	}
	if member := n.quick[slotOf(name)]; member != nil && member.Name == string(name) {
		return member
	}
	return n.members[string(name)]
}
