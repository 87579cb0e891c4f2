! A Fortran program that multiplies a matrix by a vector in a kernel, and compares with matmul.
!
!   gfortran host.f90 $(pkg-config --libs jitrun)
!   ./a.out [TARGET]

! The part of <jitrun/jitrun.h> that this program uses. Every handle is a c_ptr.
module jitrun
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: jitrun_ok = 0, dl_cpu = 1
  integer(c_int8_t), parameter :: dl_float = 2

  type, bind(c) :: dl_device
    integer(c_int) :: device_type, device_id
  end type

  type, bind(c) :: dl_data_type
    integer(c_int8_t) :: code, bits
    integer(c_int16_t) :: lanes
  end type

  type, bind(c) :: dl_tensor
    type(c_ptr) :: data
    type(dl_device) :: device
    integer(c_int) :: ndim
    type(dl_data_type) :: dtype
    type(c_ptr) :: shape, strides
    integer(c_int64_t) :: byte_offset
  end type

  interface
    type(c_ptr) function jitrun_last_error() bind(c)
      import
    end function

    integer(c_int) function jitrun_runtime_create(options, runtime) bind(c)
      import
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), intent(out) :: runtime
    end function

    integer(c_int) function jitrun_jit(runtime, source, options, kernel) bind(c)
      import
      type(c_ptr), value :: runtime
      character(kind=c_char), intent(in) :: source(*), options(*)
      type(c_ptr), intent(out) :: kernel
    end function

    integer(c_int) function jitrun_args_create(args) bind(c)
      import
      type(c_ptr), intent(out) :: args
    end function

    integer(c_int) function jitrun_args_add_tensor(args, tensor) bind(c)
      import
      type(c_ptr), value :: args
      type(dl_tensor), intent(in) :: tensor
    end function

    integer(c_int) function jitrun_call(kernel, args, outcome) bind(c)
      import
      type(c_ptr), value :: kernel, args
      type(c_ptr), intent(out), optional :: outcome
    end function

    subroutine jitrun_runtime_free(runtime) bind(c)
      import
      type(c_ptr), value :: runtime
    end subroutine

    subroutine jitrun_function_free(kernel) bind(c)
      import
      type(c_ptr), value :: kernel
    end subroutine

    subroutine jitrun_args_free(args) bind(c)
      import
      type(c_ptr), value :: args
    end subroutine

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! Ends the program with jitrun's message if a call has failed.
  subroutine check(status)
    use, intrinsic :: iso_fortran_env, only: error_unit
    integer(c_int), intent(in) :: status
    character(kind=c_char), pointer :: message(:)

    if (status == jitrun_ok) return
    call c_f_pointer(jitrun_last_error(), message, [strlen(jitrun_last_error())])
    write (error_unit, '(*(a))') message
    stop 1
  end subroutine

  ! Lends a contiguous array of doubles. With Fortran's strides, a(i, j) here is a(i - 1, j - 1) in
  ! the kernel.
  subroutine add_doubles(args, address, extents)
    type(c_ptr), intent(in) :: args, address
    integer(c_int64_t), intent(in), target, contiguous :: extents(:)
    integer(c_int64_t), target :: strides(size(extents))
    integer :: axis

    strides = [(product(extents(:axis - 1)), axis = 1, size(extents))]
    call check(jitrun_args_add_tensor(args, dl_tensor( &
      address, dl_device(dl_cpu, 0), size(extents), dl_data_type(dl_float, 64, 1), &
      c_loc(extents), c_loc(strides), 0)))
  end subroutine
end module

program multiply
  use jitrun
  implicit none

  integer, parameter :: rows = 300, columns = 200
  character(*), parameter :: source = &
    'void multiply(ndarray<const double, 2> a, ndarray<const double> x, ndarray<double> y) {' // &
    '  for (auto i : prange(a.shape(0))) {' // &
    '    double sum = 0;' // &
    '    for (int64_t j = 0; j < a.shape(1); ++j) sum += a(i, j) * x[j];' // &
    '    y[i] = sum;' // &
    '  }' // &
    '}'
  real(c_double), allocatable, target :: a(:, :), x(:), y(:)
  character(32) :: target_name = 'parallel'
  type(c_ptr) :: runtime, kernel, args
  real(c_double) :: worst

  if (command_argument_count() > 0) call get_command_argument(1, target_name)
  allocate (a(rows, columns), x(columns), y(rows))
  call random_number(a)
  call random_number(x)

  call check(jitrun_runtime_create(c_null_char, runtime))
  call check(jitrun_jit(runtime, source // c_null_char, &
                        'target=' // trim(target_name) // c_null_char, kernel))
  call check(jitrun_args_create(args))
  call add_doubles(args, c_loc(a), shape(a, c_int64_t))
  call add_doubles(args, c_loc(x), shape(x, c_int64_t))
  call add_doubles(args, c_loc(y), shape(y, c_int64_t))
  call check(jitrun_call(kernel, args))
  call jitrun_args_free(args)
  call jitrun_function_free(kernel)
  call jitrun_runtime_free(runtime)

  worst = maxval(abs(y - matmul(a, x)))
  print '(2a, es8.1)', trim(target_name), ': the greatest difference from matmul is ', worst
  if (.not. all(abs(y - matmul(a, x)) < 1e-11_c_double)) stop 1
end program
