//! What has been worked out about a statement, so that nothing is worked out twice.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use super::node::Node;

/// A list that holds one value of each type, and only grows. It is short, and reading it takes no lock.
#[derive(Default)]
pub struct Facts(OnceLock<Box<Link>>);

struct Link {
    fact: Arc<dyn Any + Send + Sync>,
    is_lasting: bool,
    next: Facts,
}

impl Facts {
    fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.0.get(), |link| link.next.0.get()).map(|link| &**link)
    }

    pub(super) fn get<T: Any>(&self) -> Option<&T> {
        self.links().find_map(|link| link.fact.downcast_ref())
    }

    fn push(&self, fact: Arc<dyn Any + Send + Sync>, is_lasting: bool) {
        let (mut list, mut link) = (self, Some(Box::new(Link { fact, is_lasting, next: Self::default() })));
        while link.is_some() {
            list = &list.0.get_or_init(|| link.take().expect("the loop has checked")).next;
        }
    }

    fn get_or_add<T: Any + Send + Sync>(&self, is_lasting: bool, work_out: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            self.push(Arc::new(work_out()), is_lasting);
            self.get().expect("it was just added")
        })
    }
}

impl<'a> Node<'a> {
    /// This statement's fact of type `T`, which holds until the file is edited.
    pub fn fact<T: Any + Send + Sync>(self, work_out: impl FnOnce() -> T) -> &'a T {
        self.file.facts(self.id).get_or_add(false, work_out)
    }

    /// A fact about the statement's own meaning. No rewrite changes that unless it changes the statement.
    pub fn lasting_fact<T: Any + Send + Sync>(self, work_out: impl FnOnce() -> T) -> &'a T {
        self.file.facts(self.id).get_or_add(true, work_out)
    }

    /// Takes over the lasting facts of the same statement in the file as it was before an edit.
    pub fn inherit_facts(self, earlier: Node) {
        for link in earlier.file.facts(earlier.id).links().filter(|link| link.is_lasting) {
            self.file.facts(self.id).push(link.fact.clone(), true);
        }
    }
}
