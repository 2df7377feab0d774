//! Which procedures of a file are compiled for the device.

use std::collections::BTreeSet;

use crate::omp::Leaf;
use crate::sema::{Lookup, Node, Region, Role};
use crate::syntax::Fragment;

impl Region<'_> {
    /// Whether it is in a kernel or in a device procedure.
    pub fn is_on_device(self) -> bool {
        self.target().is_some() || self.node.unit().is_device_procedure()
    }
}

impl<'a> Node<'a> {
    /// The file's procedures that are `declare target`, or that its device code calls.
    pub fn device_procedures(self) -> impl Iterator<Item = Self> {
        self.device_procedure_ids().iter().map(move |&id| self.at(id))
    }

    pub fn is_device_procedure(self) -> bool {
        self.device_procedure_ids().binary_search(&self.id).is_ok()
    }

    /// Whether the file's device code allocates a variable of this name or points it elsewhere, unknown to the host.
    pub fn is_rebound_on_device(self, name: &str) -> bool {
        struct Rebound(BTreeSet<String>);
        let find = || {
            let kernels = self.regions_in(0..self.at(0).last().id + 1).filter(|region| region.has(Leaf::Target));
            let in_kernels = kernels.flat_map(|kernel| self.span_of(kernel.contents()));
            let statements = in_kernels.chain(self.device_procedures().flat_map(Self::own_statements));
            let rebinding = statements.filter(|node| node.syntax().rebinds());
            let written = rebinding.flat_map(|node| &node.effects().accesses).filter(|access| access.mode.writes());
            Rebound(written.map(|access| access.name.lower().to_owned()).collect())
        };
        self.at(0).fact(find).0.contains(name)
    }

    fn device_procedure_ids(self) -> &'a [usize] {
        struct DeviceProcedures(Vec<usize>);
        &self.at(0).fact(|| DeviceProcedures(self.at(0).find_device_procedures())).0
    }

    fn find_device_procedures(self) -> Vec<usize> {
        let defined: Vec<_> =
            self.inside().filter(|node| node.has_body()).filter_map(|node| Some((node.unit_name()?, node))).collect();
        let is_defined = |name: &&Fragment| defined.iter().any(|(own, _)| own.lower() == name.lower());
        // A procedure that is reached only through another file's is that file's to declare.
        let called_by = |statement: Self| statement.callees().into_iter().flatten();

        let mut pending = Vec::new();
        for region in self.regions_in(0..self.last().id + 1) {
            if region.has(Leaf::Target) {
                pending.extend(self.span_of(region.contents()).flat_map(called_by));
            } else if region.has(Leaf::DeclareTarget) && !region.directive.is_for_host_only() {
                let listed = region.directive.declared_names();
                pending.extend(listed.is_empty().then(|| region.node.unit()));
                pending.extend(listed.iter().filter(is_defined).filter_map(
                    |name| match region.node.lookup(name.lower()) {
                        Lookup::Found(entity) if let Role::Procedure(at) = entity.symbol.role => {
                            Some(entity.scope.at(at))
                        }
                        _ => defined.iter().find(|(own, _)| own.lower() == name.lower()).map(|found| found.1),
                    },
                ));
            }
        }
        let mut found = BTreeSet::new();
        while let Some(procedure) = pending.pop() {
            if std::ptr::eq(procedure.file, self.file) && procedure.has_body() && found.insert(procedure.id) {
                pending.extend(procedure.own_statements().flat_map(called_by));
            }
        }
        found.into_iter().collect()
    }
}
