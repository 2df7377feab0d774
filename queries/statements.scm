; Finds the construct that a statement is. The capture names the reader in src/syntax/lower.rs.
; A statement that no pattern matches is opaque, and the rules decline the code that holds it.
; Each pattern is one node type and one capture, on a line of its own.

; Actions
(assignment_statement) @assignment
(pointer_association_statement) @pointer_assignment
(subroutine_call) @call
(keyword_statement) @jump
(arithmetic_if_statement) @goto
(stop_statement) @stop
(print_statement) @io
(write_statement) @io
(read_statement) @io
(open_statement) @io
(close_statement) @io
(inquire_statement) @io
(file_position_statement) @io
(allocate_statement) @allocation
(deallocate_statement) @allocation
(nullify_statement) @allocation

; Constructs and their branches
(do_statement) @do
(if_statement) @if
(elseif_clause) @branch
(else_clause) @branch
(case_statement) @branch
(elsewhere_clause) @branch
(select_case_statement) @select_case
(select_type_statement) @association
(select_rank_statement) @association
(associate_statement) @association
(where_statement) @where
(forall_statement) @forall

; Specifications
(variable_declaration) @declaration
(variable_modification) @declaration
(enumerator_statement) @enumerator
(parameter_statement) @parameter
(common_statement) @common
(use_statement) @use
(implicit_statement) @implicit
(subroutine_statement) @procedure
(function_statement) @procedure
